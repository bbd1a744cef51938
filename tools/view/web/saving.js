// What the page gives to the browser's downloads. The program writes no file.

function download(name, contents, type) {
  const href = URL.createObjectURL(new Blob([contents], {type}));
  html('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** The image with its axes, its marks and the lines of its key, at twice the screen's size. */
async function pictureAsPng({image, key}) {
  if (!image.contents) throw new Error('There is no picture to save.');
  const [scale, lineHeight] = [2, 18];
  const [width, height] = [image.size[0], image.size[1] + lineHeight * key.length];
  const dots = {width: scale * width, height: scale * height};
  const frame = image.drawing.cloneNode(true);
  for (const node of frame.querySelectorAll('foreignObject, .cursor')) node.remove();
  const lines = key.flatMap(({words, colour = 'none'}, number) => {
    const [x, y] = [PixelImage.margins.left, image.size[1] + lineHeight * (number + 0.3)];
    const square = svg('rect', {x: x - 17, y: y - 5, width: 11, height: 11, fill: colour});
    return [square, text(words, x, y, 'start')];
  });
  const style = svg('style', {}, document.querySelector('style').textContent);
  fill(frame, {...dots, viewBox: `0 0 ${width} ${height}`}, [style, ...lines]);
  const drawn = new Image();
  const markup = new XMLSerializer().serializeToString(frame);
  drawn.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await drawn.decode();

  const canvas = html('canvas', dots);
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, dots.width, dots.height);
  context.save();
  context.scale(scale, scale);
  context.rect(...Object.values(image.box));
  context.clip();
  image.paintBlocks(context, image.contents);
  context.restore();
  context.drawImage(drawn, 0, 0, dots.width, dots.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** One for a real curve, and two for a complex one. */
function columnsOf(name, curve) {
  if (!curve) return [];
  if (curve.layout.isThinned)
    throw new Error('These spectra are too long for the page. Save the recipe, and run it.');
  if (curve.layout.parts === 1) return [{title: name, curve, part: 0}];
  return [1, 2].map((part) => ({title: `${name} ${complexParts[part]}`, curve, part}));
}

/** For each row of the table of picks, and for its pinned twin. */
function spectraAsCsv(rows, facts) {
  const columns = rows.flatMap(({column, curve, pinned}) => {
    return [...columnsOf(column, curve), ...columnsOf(`${column} pinned`, pinned)];
  });
  // The axis is named by the file, and a spreadsheet must not take that for a formula.
  const axis =
      `${facts.axis_name} ${facts.axis_unit}`.replace(/[^\w -]/g, '').replace(/^[ -]+/, '');
  const titles = [axis.trim(), ...columns.map(({title}) => title)];
  const lines = sequence(facts.length, (bin) => {
    const x = facts.start + bin * facts.step;
    const values =
        columns.map(({curve, part}) => Number(curve.interpolate(x, part).toPrecision(9)));
    return [Number(x.toPrecision(15)), ...values].join(',');
  });
  return `${[titles.map((title) => `"${title}"`).join(','), ...lines].join('\n')}\n`;
}

function addSaveButtons(viewer) {
  const stem = viewer.subject.name.replace(/(?<=.)\.[^.]*$/, '');
  const add = (what, ending, type, make) => {
    const save = async () => {
      clearTrouble('saving');
      try {
        download(`${stem}${ending}`, await make(), type);
      } catch (error) {
        showTrouble(error.message, 'saving');
      }
    };
    byId('actions').append(button(`Save ${what}`, save, {id: `save-${what}`}));
  };
  add('picture', '.png', 'image/png', async () => {
    await viewer.settled();
    return pictureAsPng(viewer.picture);
  });
  add('spectra', '_picks.csv', 'text/csv', async () => {
    await viewer.settled();
    const rows = viewer.rows();
    if (rows.some(({curve}) => !curve)) throw new Error('Not all spectra could be made.');
    return spectraAsCsv(rows, viewer.facts);
  });
  add('recipe', '_recipe.yaml', 'application/yaml', async () => {
    const {tried, good} = viewer.recipes;
    if (tried !== good) await viewer.settled();
    return (await ask('yaml', {recipe: viewer.recipes.good})).payload;
  });
}
