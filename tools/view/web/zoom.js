// An image that can be zoomed and panned, and on which a region can be drawn.

class ZoomableImage extends PixelImage {
  /** A pixel grows up to this part of the image. */
  static fewestPixelsShown = 4;

  /** `onView` hears of a zoom or a pan, and `onRegion` of the positions of two corners. */
  constructor({onView, onRegion, drawsRegions, ...settings}) {
    super(settings);
    Object.assign(this, {onView, onRegion, drawsRegions});
    this.regionFrame = svg('rect', {class: 'region'});
    this.overlay.prepend(this.regionFrame);
    this.drawing.addEventListener('blur', () => this.dropCorner());
    this.canvas.addEventListener('pointerdown', (press) => this.drag(press));
    this.canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoomBy(zoomOfWheel(event), this.edgesAt(event));
    }, {passive: false});
  }

  blank() {
    this.contents = null;
    this.colourBar.replaceChildren();
    this.paint();
  }

  resize(size) {
    this.size = size;
    this.layOut();
  }

  /** Keeps the point `about` where it is. A factor of 0 shows all. */
  zoomBy(factor, about = this.sides.map(({centre}) => centre)) {
    const most =
        Math.max(...this.sides.map(({length}) => length)) / ZoomableImage.fewestPixelsShown;
    const zoom = Math.max(Math.min(this.zoom * factor, most), 1);
    this.sides.forEach(
        (side, i) => side.centre = about[i] + (side.centre - about[i]) * this.zoom / zoom);
    this.zoom = zoom;
    this.layOut();
    this.onView();
  }

  panBy(distances) {
    this.sides.forEach((side, i) => side.centre += distances[i]);
    this.layOut();
    this.onView();
  }

  /** Pans just as far as it must. */
  reveal(pixel) {
    const distances = this.sides.map(
        ({shown: [first, last]}, i) =>
            Math.min(pixel[i] - first, 0) + Math.max(pixel[i] + 1 - last, 0));
    if (distances.some((distance) => Math.abs(distance) > 1e-6)) this.panBy(distances);
  }

  drag(press) {
    this.dropCorner();
    const isRegion = press.shiftKey || this.drawsRegions();
    const [corner, held] = [this.pixelAt(press), this.edgesAt(press)];
    let opposite = corner;
    this.wasDragged = false;
    const follow = (event) => {
      this.wasDragged = true;
      if (!isRegion) return this.panBy(this.edgesAt(event).map((edge, i) => held[i] - edge));
      opposite = this.pixelAt(event);
      this.markRegion([corner, opposite]);
    };
    followDrag(this.canvas, press, follow, (hasMoved) => {
      if (isRegion && hasMoved)
        this.onRegion([corner, opposite].map((own) => this.positionOf(own)));
    });
  }

  click(event) {
    if (!this.wasDragged) super.click(event);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in zoomKeys)
      return this.zoomBy(zoomKeys[event.key], this.cursorOrCentre().map((at) => at + 0.5));
    if (event.key.toLowerCase() === 'r') return this.setCorner();
    if (event.key === 'Escape') return this.dropCorner();
    super.press(event);
    if (!(event.key in arrowKeys)) return;
    this.reveal(this.cursor);
    if (this.corner) this.markRegion([this.corner, this.cursor]);
  }

  /** The first call begins a region at the cursor, and the second ends it there. */
  setCorner() {
    this.moveCursor(this.cursorOrCentre());
    const corners = [this.corner ?? this.cursor, this.cursor];
    this.markRegion(corners);
    if (this.corner) this.onRegion(corners.map((own) => this.positionOf(own)));
    this.corner = this.corner ? null : this.cursor;
  }

  dropCorner() {
    if (!this.corner) return;
    this.corner = null;
    this.onView();
  }

  /** Takes two opposite pixels, or null. */
  markRegion(corners) {
    this.region = corners;
    this.drawMarkers();
  }

  drawMarkers() {
    super.drawMarkers();
    if (!this.regionFrame) return;
    this.regionFrame.style.display = this.region ? '' : 'none';
    if (!this.region) return;
    const [one, other] = this.region;
    const start = one.map((at, i) => Math.min(at, other[i]));
    fill(
        this.regionFrame, this.rectangleOf(start, one.map((at, i) => Math.abs(at - other[i]) + 1)),
        []);
  }
}
