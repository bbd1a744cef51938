// What the page gives to the browser's downloads. The program writes no file.

function download(name, contents, type) {
  const href = URL.createObjectURL(new Blob([contents], {type}));
  html('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** The image with its axes, its colour bar and its marks, at twice the screen's size. */
async function pictureAsPng(image) {
  const scale = 2;
  const [width, height] = image.size.map((length) => scale * length);
  const frame = image.drawing.cloneNode(true);
  for (const node of frame.querySelectorAll('foreignObject, .cursor')) node.remove();
  fill(frame, {width, height}, [svg('style', {}, document.querySelector('style').textContent)]);
  const drawn = new Image();
  drawn.src =
      `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(frame))}`;
  await drawn.decode();

  const canvas = html('canvas', {width, height});
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.save();
  context.scale(scale, scale);
  context.rect(...Object.values(image.box));
  context.clip();
  image.paintBlocks(context, image.contents);
  context.restore();
  context.drawImage(drawn, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * A column for each row of the table of picks, or two if it is complex, and for its pinned twin.
 */
function spectraAsCsv(rows, facts) {
  const {layout} = rows[0].curve;
  if (rows.some(({curve, pinned}) => curve.layout.isThinned || pinned?.layout.isThinned))
    throw new Refusal(
        {message: 'These spectra are too long for the page. Save the recipe, and run it.'});
  const columnsOf = (name, curve) =>
      (curve.layout.parts > 1 ? [1, 2] : [
        0
      ]).map((part) => ({
               title: curve.layout.parts > 1 ? `${name} ${complexParts[part]}` : name,
               valueAt: (x) => curve.interpolate(x, part)
             }));
  const columns = rows.flatMap(
      ({
        column,
        curve,
        pinned
      }) => [...columnsOf(column, curve), ...pinned ? columnsOf(`${column} pinned`, pinned) : []]);
  // The axis is named by the file, and a spreadsheet must not take that for a formula.
  const axis = `${facts.axis_name} ${facts.axis_unit}`.replace(/[^\w -]|^[ -]+/g, '').trim();
  const lines = sequence(layout.length, (bin) => {
    const x = layout.coordinate(bin);
    const values = columns.map(({valueAt}) => Number(valueAt(x).toPrecision(9)));
    return [Number(x.toPrecision(15)), ...values].join(',');
  });
  const head = [axis, ...columns.map(({title}) => title)].map((title) => `"${title}"`).join(',');
  return `${[head, ...lines].join('\n')}\n`;
}
