// The build compiles grammar.ne into grammar.js.
declare const rules: import('nearley').CompiledRules;
export default rules;
