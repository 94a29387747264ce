/** Children that are strings become text nodes, so nothing that a user wrote is ever read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  children: Iterable<Node | string> = [],
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

export function choice(
  name: string,
  options: readonly string[],
  chosen: number,
  choose: (index: number) => void,
): HTMLElement {
  const select = element(
    'select',
    { id: `choose ${name}` },
    options.map((text) => element('option', {}, [text])),
  );
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  return element('label', {}, [element('span', {}, [name]), select]);
}
