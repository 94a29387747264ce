// What the workbook library does not report is read from the tags themselves.
const ENTITIES: Readonly<Record<string, string>> = { quot: '"', apos: "'", amp: '&', lt: '<', gt: '>' };

/** The opening tags with this name, in any namespace. */
export function tagsIn(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(?:\\w+:)?${name}[\\s/>][^<]*`, 'g')) ?? [];
}

/** Empty if the tag has none. `name` is a pattern. */
export function attributeOf(tag: string, name: string): string {
  const value = new RegExp(`\\s${name}\\s*=\\s*(["'])(.*?)\\1`).exec(tag)?.[2] ?? '';
  return value.replace(/&(#?)(\w+);/g, (whole, isCode, word) =>
    isCode ? String.fromCharCode(Number(`0${word}`)) : (ENTITIES[word] ?? whole),
  );
}

/** From 1, for A. */
export function columnNumber(letters: string): number {
  let number = 0;
  for (let at = 0; at < letters.length; at++) number = number * 26 + letters.charCodeAt(at) - 64;
  return number;
}
