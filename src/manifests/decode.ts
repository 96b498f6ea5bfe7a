import { isUtf8 } from 'node:buffer';
import { LineError, lineFinder } from './document.js';

/** YAML allows none of these. A NUL most often means UTF-16 with no byte-order mark. */
const CONTROL_CHARACTER = /[^\t\n -\uffff]/;

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** A file's text with LF line ends. Byte-order marks are dropped, also those left by joining files. */
export function decodeText(content: Uint8Array): string {
  const encoding = encodingOf(content);
  const text = new TextDecoder(encoding).decode(content).replace(/\r\n?/g, '\n').replaceAll('\n\ufeff', '\n');
  const damaged = encoding === 'utf-8' && !isUtf8(content);
  const fault = damaged ? text.indexOf('\ufffd') : text.search(CONTROL_CHARACTER);
  if (fault === -1) return text;
  const found = damaged ? 'bytes that are not UTF-8' : 'a control character';
  throw new LineError(lineFinder(text)(fault), `found ${found}; save the file as UTF-8 text`);
}
