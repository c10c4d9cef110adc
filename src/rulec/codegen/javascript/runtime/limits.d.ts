// An engine starts with these, from rulec's own limits.
export const COLLECTION: number, DICE: number, ITEMS: number, NUMBER: number;
export const SIDES: number, STORED: number, TEXT: number;
