// Synthesises assets/*.wav. Run it with Node to change them; the game does not need it.
import { writeFileSync } from "node:fs";

const RATE = 16_000;

let seed = 1;
function noise() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2 ** 30 - 1;
}

// Each sound is a level from -1 to 1 at a time in seconds.
const tone = (hertz, fade, t) => (t < 0 ? 0 : Math.sin(2 * Math.PI * hertz * t) * Math.exp(-fade * t));
const snap = (t) => 0.3 * noise() * Math.exp(-70 * t) + 0.35 * tone(170, 55, t);

save("card.wav", 0.12, snap);
save("deal.wav", 0.63, (t) => 0.7 * snap(t % 0.09));
save("call.wav", 0.6, (t) => 0.25 * (tone(784, 10, t) + tone(1175, 10, t - 0.11)));

/** Writes one channel of 16-bit PCM. */
function save(name, seconds, sound) {
  const samples = Math.round(seconds * RATE);
  const file = Buffer.alloc(44 + 2 * samples);
  file.write("RIFF....WAVEfmt ");
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(16, 16); // the size of the format
  file.writeUInt16LE(1, 20); // PCM
  file.writeUInt16LE(1, 22); // channels
  file.writeUInt32LE(RATE, 24);
  file.writeUInt32LE(2 * RATE, 28); // bytes a second
  file.writeUInt16LE(2, 32); // bytes a sample
  file.writeUInt16LE(16, 34); // bits a sample
  file.write("data", 36);
  file.writeUInt32LE(2 * samples, 40);
  for (let i = 0; i < samples; i++) file.writeInt16LE(Math.round(32767 * sound(i / RATE)), 44 + 2 * i);
  writeFileSync(new URL(`assets/${name}`, import.meta.url), file);
}
