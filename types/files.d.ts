// What a game gets when it imports a file that is not code.

declare module "*.txt" {
  /** A text file's contents, with Unix line ends. An image's or a sound's data: URL, in a page only. */
  const value: string;
  export default value;
}
declare module "*.csv" { export { default } from "*.txt"; }
declare module "*.md" { export { default } from "*.txt"; }
declare module "*.tsv" { export { default } from "*.txt"; }
declare module "*.avif" { export { default } from "*.txt"; }
declare module "*.gif" { export { default } from "*.txt"; }
declare module "*.jpeg" { export { default } from "*.txt"; }
declare module "*.jpg" { export { default } from "*.txt"; }
declare module "*.png" { export { default } from "*.txt"; }
declare module "*.svg" { export { default } from "*.txt"; }
declare module "*.webp" { export { default } from "*.txt"; }
declare module "*.m4a" { export { default } from "*.txt"; }
declare module "*.mp3" { export { default } from "*.txt"; }
declare module "*.ogg" { export { default } from "*.txt"; }
declare module "*.wav" { export { default } from "*.txt"; }

declare module "*.module.css" {
  const classNames: Record<string, string>;
  export default classNames;
}
declare module "*.css";
