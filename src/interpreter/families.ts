import { aggmaps } from './aggmaps/family.ts';
import { annotationCommands } from './commands/annotations.ts';
import { basicCommands } from './commands/basics.ts';
import { clearCommands } from './commands/clear.ts';
import { forecastCommands } from './commands/forecast.ts';
import { formatCommands } from './commands/formats.ts';
import { formulas } from './commands/formula.ts';
import { limitCommands } from './commands/limit.ts';
import { listingCommands } from './commands/listings.ts';
import { maintainCommands } from './commands/maintain.ts';
import { objectCommands } from './commands/objects.ts';
import { redefiningCommands } from './commands/redefine.ts';
import { regressCommands } from './commands/regress.ts';
import { consoleCommands } from './console/commands.ts';
import { likeOptions } from './expression/like.ts';
import { fileCommands } from './files/commands.ts';
import { basicFunctions } from './functions/basics.ts';
import { characterFunctions } from './functions/characters.ts';
import { choiceFunctions } from './functions/choice.ts';
import { combinationFunctions } from './functions/combinations.ts';
import { conversionFunctions } from './functions/conversion.ts';
import { dateFunctions } from './functions/dates.ts';
import { financeFunctions } from './functions/finance.ts';
import { formattingFunctions } from './functions/formatting.ts';
import { infoFunctions } from './functions/info.ts';
import { lagFunctions } from './functions/lag.ts';
import { lineFunctions } from './functions/lines.ts';
import { numericFunctions } from './functions/numeric.ts';
import { objectFunctions } from './functions/obj.ts';
import { periodFunctions } from './functions/periods.ts';
import { randomNumbers } from './functions/random.ts';
import { rankFunctions } from './functions/rank.ts';
import { regexpFunctions } from './functions/regexp.ts';
import { roundingFunctions } from './functions/rounding.ts';
import { runningFunctions } from './functions/running.ts';
import { statisticalFunctions } from './functions/statistics.ts';
import { stringFunctions } from './functions/strings.ts';
import { systemFacts } from './functions/system.ts';
import { totalFunctions } from './functions/total.ts';
import { unravelFunctions } from './functions/unravel.ts';
import { helpCommands } from './help/help.ts';
import { systemProperties } from './help/properties.ts';
import { models } from './models/family.ts';
import { arithmeticOptions } from './options/arithmetic.ts';
import { dateOptions } from './options/dates.ts';
import { displayOptions } from './options/display.ts';
import { localeOptions } from './options/locale.ts';
import { programCommands } from './programs/commands.ts';
import { programTools } from './programs/tools.ts';
import { trapCommands } from './programs/traps.ts';
import type { Family } from './records.ts';
import { reportFamily } from './report/family.ts';
import { contextCommands } from './status/context.ts';
import { statusFunctions } from './status/functions.ts';
import { hierarchyChecks } from './status/hierarchy-checks.ts';
import { hierarchyLevels } from './status/hierarchy-levels.ts';
import { listFunctions } from './status/list-functions.ts';
import { pushCommands } from './status/push.ts';
import { tableFamily } from './tables/family.ts';
import { whatIfFamily, workspaceFamily } from './workspaces/family.ts';

/** The whole language. Families with the same title are listed together. */
export const FAMILIES: readonly Family[] = [
  basicCommands,
  helpCommands,
  basicFunctions,
  objectCommands,
  formulas,
  annotationCommands,
  listingCommands,
  redefiningCommands,
  clearCommands,
  objectFunctions,
  unravelFunctions,
  maintainCommands,
  combinationFunctions,
  limitCommands,
  statusFunctions,
  listFunctions,
  pushCommands,
  contextCommands,
  hierarchyChecks,
  hierarchyLevels,
  programCommands,
  trapCommands,
  programTools,
  fileCommands,
  tableFamily,
  workspaceFamily,
  whatIfFamily,
  models,
  aggmaps,
  totalFunctions,
  lagFunctions,
  runningFunctions,
  rankFunctions,
  statisticalFunctions,
  financeFunctions,
  forecastCommands,
  regressCommands,
  infoFunctions,
  numericFunctions,
  roundingFunctions,
  randomNumbers,
  choiceFunctions,
  formatCommands,
  dateOptions,
  characterFunctions,
  conversionFunctions,
  lineFunctions,
  stringFunctions,
  regexpFunctions,
  likeOptions,
  localeOptions,
  dateFunctions,
  periodFunctions,
  formattingFunctions,
  arithmeticOptions,
  displayOptions,
  reportFamily,
  systemProperties,
  systemFacts,
  consoleCommands,
];
