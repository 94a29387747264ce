// A model's blocks as its reports number and name them.
import { type Block, type Element, isRecurrence } from '../../planning/model-order.ts';

export function listedElements({ elements }: Block): Element[] {
  return elements.map((element) =>
    typeof element !== 'number' && isRecurrence(element) ? element.elements[0] : element,
  );
}

/** Block 1 first. */
export function listedBlocks(root: Block): Block[] {
  return [
    root,
    ...listedElements(root).flatMap((element) => (typeof element === 'number' ? [] : listedBlocks(element))),
  ];
}

export function hasSimultaneous(root: Block): boolean {
  return listedBlocks(root).some(({ kind }) => kind === 'SIMULTANEOUS');
}

/** A name, and the dimensions if there are any. */
export function overDimensions(name: string, dimensions: readonly { readonly name: string }[]): string {
  return dimensions.length > 0 ? `${name} <${dimensions.map((dimension) => dimension.name).join(' ')}>` : name;
}
