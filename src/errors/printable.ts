/** Text that a terminal shows and does not obey: control characters, bar tabs and line feeds, become `\x1b` and so on. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** As `printable`, for a place that has one line. */
export function oneLine(text: string): string {
  return printable(text).replace(/[\t\n]/g, ' ');
}
