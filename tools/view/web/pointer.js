// What the charts and the image share of sizes, drags and zooming.

/** Calls `onResize` with the element's [width, height], now and whenever they change. */
function followSize(element, onResize) {
  new ResizeObserver(([{contentRect: {width, height}}]) => {
    if (width > 0) onResize([Math.floor(width), Math.floor(height)]);
  }).observe(element);
}

/** From a press of the main button to its release. `onEnd` hears whether the pointer moved. */
function followDrag(element, press, onMove, onEnd = () => {}) {
  if (press.button !== 0) return;
  const controller = new AbortController();
  const {signal} = controller;
  let hasMoved = false;
  element.setPointerCapture(press.pointerId);
  element.addEventListener('pointermove', (event) => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
    if (hasMoved) onMove(event);
  }, {signal});
  element.addEventListener('lostpointercapture', () => {
    controller.abort();
    onEnd(hasMoved);
  }, {signal});
}

/** A notch of the wheel zooms by about a quarter. */
const zoomOfWheel = (event) =>
    Math.exp(-clamp(event.deltaY * (event.deltaMode ? 40 : 1), -200, 200) / 450);
const zoomKeys = {
  '+': 1.5,
  '=': 1.5,
  '-': 1 / 1.5,
  '0': 0
};
