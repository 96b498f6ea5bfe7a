// Git frames its protocol in packets: four hex digits of length, which count themselves, then the payload.

export const FLUSH = '0000';

export function packet(line: string): string {
  return `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, '0')}${line}\n`;
}

/** The payloads in a response, without its flush packets. */
export function* payloadsIn(response: Buffer): Generator<Buffer> {
  for (let at = 0; at < response.length;) {
    const length = Number(`0x${response.toString('latin1', at, at + 4)}`);
    if (!(at + length <= response.length)) throw new Error("the server's answer is not git's smart protocol");
    if (length > 4) yield response.subarray(at + 4, at + length);
    at += Math.max(length, 4);
  }
}
