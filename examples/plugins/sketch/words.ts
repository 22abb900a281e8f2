// The words, and how guesses are compared with them. Only the rules import this, so no page can fetch the list.

import file from "./words.txt";

/** Three different words, none of them used in this match while there are others. */
export function offerWords(used: string[], random: () => number): string[] {
  const all = file.split("\n").map((line) => line.trim()).filter(Boolean);
  const fresh = all.filter((word) => !used.includes(word));
  const words = fresh.length >= 3 ? fresh : all;
  return [1, 2, 3].flatMap(() => words.splice(Math.floor(random() * words.length), 1));
}

/** Case, accents, spaces and punctuation do not count. */
const plain = (text: string) => text.toLowerCase().normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "");

/** A guess is close if it holds the word, or is one letter off. */
export function judge(text: string, answer: string): "right" | "close" | "wrong" {
  const guess = plain(text);
  const word = plain(answer);
  if (guess === word) return "right";
  if (guess.includes(word)) return "close";
  let same = 0;
  while (guess[same] === word[same]) same++;
  // What follows the first difference matches if a letter was changed, added or left out there.
  const oneOff = [[1, 1], [1, 0], [0, 1]].some(([g, w]) => guess.slice(same + g) === word.slice(same + w));
  return oneOff ? "close" : "wrong";
}
