// What the page says of the file and of its own work.

const progressIntervalMs = 250;

function showTitle(name) {
  document.title = `${name} · Centerburst`;
  byId('title').textContent = name;
}

function showFacts({shape, type, place, device}, facts, resolution) {
  const pixels = facts.axes.filter(({role}) => role !== 'averaged').map(({length}) => length);
  const result = [...pixels, facts.length].join(' × ');
  const places = {gpu: 'held on the GPU', memory: 'held in memory', file: 'read from its file'};
  const parts = [
    shape ? `${shape.join(' × ')} ${type} → ${result}` : result,
    resolution && `resolution ${formatNumber(resolution, 3)} cm⁻¹`, device, places[place]
  ];
  byId('facts').textContent = byId('facts').title = parts.filter(Boolean).join(' · ');
}

/** It stays until its `cause`, such as the name of a job, has a success. */
function showTrouble(message, cause) {
  Object.assign(byId('trouble'), {hidden: false, textContent: message, cause});
}

function clearTrouble(cause) {
  if (byId('trouble').cause === cause)
    Object.assign(byId('trouble'), {hidden: true, textContent: ''});
}

/** Gives the function that takes the messages of a lane's job, and shows its progress at times. */
function followProgress(lane, onDraft) {
  let shownAt = 0;
  return (message) => {
    if (message.kind === 'draft') return onDraft(message);
    const {activity, fraction} = message.contents;
    const {began, job} = lane.running;
    if (!activity || performance.now() - Math.max(began, shownAt) < progressIntervalMs) return;
    shownAt = performance.now();
    const words = `${activity} ${Math.floor(100 * fraction)}%`;
    byId('progress').hidden = job.name === 'checks';
    if (job.name === 'checks') return byId('verdict').textContent = words;
    byId('progress').firstChild.value = fraction;
    byId('progress').lastChild.textContent = words;
  };
}
