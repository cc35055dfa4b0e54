const bytesPerLine = 16;

/** Lays bytes out as offset, hexadecimal and ASCII. @param {Uint8Array} bytes */
export function hexDump(bytes) {
  const lines = [];
  for (let offset = 0; offset < bytes.length; offset += bytesPerLine) {
    const line = [...bytes.subarray(offset, offset + bytesPerLine)];
    const digits = line.map((byte) => hex(byte, 2)).join(" ");
    const letters = line.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : ".")).join("");
    lines.push(`${hex(offset, 8)}  ${digits.padEnd(3 * bytesPerLine)} ${letters}`);
  }
  return lines.join("\n");
}

/** @param {number} n @param {number} width */
const hex = (n, width) => n.toString(16).padStart(width, "0");
