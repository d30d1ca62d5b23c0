// The input's first line is a boundary, and the rest a body. It is either refused as malformed, or gives entries that
// come back the same once they have been encoded.
'use strict';
const withCrlf = (text) => text.replace(/\r\n?|\n/g, '\r\n');

({ fail, requireLibrary }) => {
  const { encodeMultipart, parseMultipart } = requireLibrary('internal/web/http/multipart');
  const { blobOf } = requireLibrary('internal/web/http/blob');
  // The format turns every line end in a name or a text into CRLF, and cannot tell "%22" in a name from a quote.
  const nameOf = (name) => withCrlf(name.replace(/%(0A|0D|22)/gi, decodeURIComponent));
  const describe = (entries) =>
    JSON.stringify(entries.map(({ name, value }) =>
      [nameOf(name), typeof value === 'string' ? withCrlf(value) : [nameOf(value.name), blobOf(value).bytes.join()]]));

  return (text, bytes) => {
    const lineEnd = bytes.indexOf(10);
    let entries;
    try {
      entries = parseMultipart(bytes.subarray(lineEnd + 1), String.fromCharCode(...bytes.subarray(0, Math.max(lineEnd, 0))));
    } catch (error) {
      if (error.message !== 'Failed to parse body as FormData.') fail(error.stack);
      return;
    }
    try {
      const { content, type } = encodeMultipart(entries);
      const again = describe(parseMultipart(content, type.split('boundary=')[1]));
      if (again !== describe(entries)) fail(`${describe(entries)} has become ${again}`);
    } catch (error) {
      fail(error.stack);
    }
  };
};
