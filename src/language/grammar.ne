# Expressions, from the loosest operator to the tightest. Brackets arrive as single tokens.
#
# An IF's ELSE branch takes all that follows, so an IF can only be the last operand. Each level therefore comes
# twice: closed, and "open" for an expression that ends in an IF. Every expression has exactly one parse.
@preprocessor esmodule
@{%
import { bracketed, call, conditional, infix, leaf, prefix, qualified, selection, terminals, tuple } from './postprocessors.ts';
%}
@lexer terminals

chain[LEFT, OPERATOR, RIGHT] -> $LEFT $OPERATOR $RIGHT {% ([left, operator, right]) => infix(left[0], operator[0], right[0]) %}
  | $RIGHT {% ([only]) => only[0] %}

expression -> either {% id %} | openEither {% id %}

either -> chain[either, %or, both] {% id %}
both -> chain[both, %and, negation] {% id %}
negation -> %not negation {% prefix %} | comparison {% id %}
comparison -> chain[comparison, %compare, sum] {% id %}
sum -> chain[sum, %sign, product] {% id %}
product -> chain[product, %times, power] {% id %}
power -> chain[power, %power, signed] {% id %}
signed -> %sign signed {% prefix %} | operand {% id %}

openEither -> chain[either, %or, openBoth] {% id %}
openBoth -> chain[both, %and, openNegation] {% id %}
openNegation -> %not openNegation {% prefix %} | openComparison {% id %}
openComparison -> chain[comparison, %compare, openSum] {% id %}
openSum -> chain[sum, %sign, openProduct] {% id %}
openProduct -> chain[product, %times, openPower] {% id %}
openPower -> chain[power, %power, openSigned] {% id %}
openSigned -> %sign openSigned {% prefix %}
  | %when expression %then expression %otherwise expression {% conditional %}

operand -> %literal {% leaf %}
  | %name {% leaf %}
  | %name %parentheses {% call %}
  | %parentheses {% bracketed %}
  | %name:? %parentheses %qualifiers:+ {% qualified %}
  | %angles {% tuple %}
  | %select expression %begin branch:+ %doend {% selection %}

branch -> label:+ expression %comma:? {% ([labels, result]) => ({ labels, result }) %}
label -> %match expression %colon {% ([, match]) => match %} | %fallback %colon {% ([word]) => word %}
