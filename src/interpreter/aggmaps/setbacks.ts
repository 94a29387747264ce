// Words what an ALLOCATE could not do: as an error, as notices, or as lines in its error log.
import { fromUnits, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Fault } from '../../kernels/arithmetic.ts';
import type { Setback, SpreadFinding } from '../../kernels/spread.ts';
import { display } from '../expression/display.ts';
import { faultError } from '../failure.ts';
import { textOption } from '../options/option.ts';
import type { Option } from '../records.ts';
import type { Session } from '../session.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import type { AllocationSpecification } from './allocation-specification.ts';

const FIELDS =
  '%p is the parent value, %y its amount, %z its basis, %c the child, %d the dimension, %r the relation, %s, %b and %t the source, basis and target, %e the cause and %n its number. Digits after % give a width.';
export const ALLOCERRLOGFORMAT = textOption(
  'ALLOCERRLOGFORMAT',
  '%8p %8y %8z %e (%n)',
  `A line of ALLOCATE's ERRORLOG file. ${FIELDS}`,
);
export const ALLOCERRLOGHEADER: Option<string> = {
  whenNA: '',
  ...textOption(
    'ALLOCERRLOGHEADER',
    'Dim      Source   Basis\n%-8d %-8v %-8b Description\n-------- -------- -------- -----------',
    "The heading of ALLOCATE's ERRORLOG file, with the fields of ALLOCERRLOGFORMAT. NA or an empty text gives none.",
  ),
};

const [DEADLOCK, CHILD_LOCK] = [5, 10];
/** Beyond this many, notices only count the deadlocks. A log file takes them all. */
const MOST_NOTICES = 1000;

const CAUSES = {
  locked: 'everything under it is locked',
  'no basis': 'no free child has a basis',
  'zero basis': "its children's basis adds up to zero",
};

export class SetbackLog {
  private logged = 0;
  private unlisted = 0;

  /** `write` takes the lines of an ERRORLOG file. */
  constructor(
    private readonly session: Session,
    private readonly map: AllocationSpecification,
    private readonly write?: (line: string) => void,
  ) {}

  /** How many more entries are worth wording. */
  get room(): number {
    const { mostLogged, stopsWhenLogIsFull } = this.map;
    return Math.max(
      Math.min(mostLogged, this.write || (stopsWhenLogIsFull && mostLogged < Infinity) ? Infinity : MOST_NOTICES) -
        this.logged,
      0,
    );
  }

  /** `receipts` names the cells. */
  take({ setbacks, count }: SpreadFinding, plan: AllocationPlan, pass: AllocationPass, receipts: Variable): void {
    for (const setback of setbacks) this.deadlock(setback, plan, pass, receipts);
    this.unlisted += count - setbacks.length;
  }

  detectChildLocks(plan: AllocationPlan): void {
    for (const pass of plan.passes) {
      const { hierarchy, protection } = pass;
      const locked = new Set(protection?.slots);
      for (const child of locked) {
        if (!hierarchy || !locked.has(hierarchy.parents[child])) continue;
        const [c, p] = [child, hierarchy.parents[child]].map((slot) => hierarchy.dimension.label(slot));
        const text = `'${p}' and its child '${c}' are both locked`;
        this.enter(CHILD_LOCK, plan, pass, { p, c, e: text });
      }
    }
  }

  finish(): void {
    const { masked, mostLogged } = this.map;
    if (this.unlisted > 0 && !masked.includes(DEADLOCK) && this.logged < mostLogged) {
      this.session.notice(
        `ALLOCATE skipped ${this.unlisted.toLocaleString('en-US')} more deadlocks; ERRORLOG would list them`,
      );
    }
  }

  private deadlock(
    { cause, offset, amount, basis }: Setback,
    plan: AllocationPlan,
    pass: AllocationPass,
    receipts: Variable,
  ): void {
    const { session } = this;
    const { type } = plan.target;
    const cell = receipts.cellName(offset);
    if (cause === 'too large')
      throw faultError(new Fault(type.limit ? 'range' : 'overflow', fromUnits(amount, type)), cell, type);
    const y = display(session, amount, type);
    const text = `cannot allocate ${y} from ${cell}: ${CAUSES[cause]}`;
    const { dimension } = pass.descent;
    const p = dimension.label(receipts.slotsAt(offset)[receipts.dimensions.indexOf(dimension)]);
    const z = display(session, Number.isFinite(basis) ? basis : NA, plan.basisType);
    if (this.map.skipsDeadlocks || this.write) this.enter(DEADLOCK, plan, pass, { p, y, z, e: text });
    if (!this.map.skipsDeadlocks) {
      const fix =
        cause === 'locked'
          ? 'Free a child, or change the amount.'
          : 'Give the children a basis (AGGREGATE it first, if only leaves have one), or add NAOPERATOR HEVEN.';
      throw new DmlError(text, { fix: `${fix} DEADLOCK SKIP goes on without it.`, errorName: 'DEADLOCK' });
    }
  }

  private enter(
    code: number,
    { syntax, target }: AllocationPlan,
    pass: AllocationPass,
    own: { e: string } & Readonly<Record<string, string>>,
  ): void {
    const { session, map, write } = this;
    const text = own.e;
    if (map.masked.includes(code)) return;
    if (this.room > 0) {
      const s = syntax.source.value;
      const fields = {
        d: pass.descent.dimension.name,
        r: pass.statement.name.value,
        s,
        v: s,
        b: syntax.basis?.value ?? s,
        t: target.name,
        n: `${code}`,
        ...own,
      };
      const header = session.option(ALLOCERRLOGHEADER);
      if (write && this.logged === 0 && header) write(fill(header, fields));
      if (write) write(fill(session.option(ALLOCERRLOGFORMAT), fields));
      else session.notice(text);
      this.logged++;
    } else this.unlisted++;
    if (map.stopsWhenLogIsFull && this.logged >= map.mostLogged) {
      throw new DmlError(`ALLOCATE stopped, as ERRORLOG MAX ${map.mostLogged} STOP says: ${text}`, {
        errorName: 'DEADLOCK',
      });
    }
  }
}

function fill(format: string, fields: Readonly<Record<string, string>>): string {
  return format.replace(/%-?(\d{0,3})([a-z%])/g, (_, width: string, letter: string) =>
    letter === '%' ? '%' : (fields[letter] ?? 'NA').padEnd(Number(width)),
  );
}
