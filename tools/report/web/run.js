// The facts of the run: its files, validation, checks, timings and config.

/** Takes {label, text, share}, and leaves out the bar where there is no share. */
function barTable(entries) {
  const bar = (share) => share === undefined ?
      '' :
      html('div', {class: 'bar', style: `width: ${100 * clamp(share, 0, 1)}%`});
  return html(
      'table', {}, ...entries.map(({label, text, share}) => row([label, text, bar(share)])));
}

function showHeader() {
  const {input, output, version, backend, validation, checks, timings} = report.summary;
  const fileName = (path) => path.slice(path.lastIndexOf('/') + 1);
  const resolution = report.summary[report.spectra.name]?.resolution;
  const failed = checks?.filter(({status}) => status === 'failed');
  const title = fileName((input ?? output).path);
  document.title = `${title} · Centerburst`;
  byId('title').textContent = title;
  byId('version').textContent = version;
  const facts = {
    input: input && `${input.dataset} ${input.shape.join(' × ')}, ${input.type}`,
    output: `${fileName(output.path)} ${output.shape.join(' × ')}`,
    resolution: resolution && `${formatNumber(resolution, 3)} cm⁻¹`,
    backend,
    validation: validation?.result,
    checks: failed && `${failed.length} failed`,
    time: timings?.total && formatSeconds(timings.total),
  };
  for (const [name, value] of Object.entries(facts)) {
    if (value) byId('facts').append(html('div', {}, html('dt', {}, name), html('dd', {}, value)));
  }
  const warnings = report.summary.warnings ?? failed?.map(describeFailure) ?? [];
  byId('warnings').append(...warnings.map((warning) => html('li', {}, `Warning: ${warning}`)));
}

/** Hides a section of which an output has no record. */
function showIfKnown(id, known, show) {
  if (known) return show();
  byId(id).hidden = true;
}

function showValidation() {
  const {validation} = report.summary;
  const section = byId('validation');
  if (validation.result === 'skipped')
    return section.append(note(`Skipped: run.validate is ${validation.mode}.`));
  const floor = Math.min(1e-9, validation.tolerance / 10);
  const share = linear([Math.log(floor), Math.log(validation.tolerance)], [0, 1]);
  const error = (label, value) =>
      ({label, text: value.toExponential(1), share: share(Math.log(value))});
  const count = (label, value) => ({label, text: value.toLocaleString('en')});
  section.append(
      html('p', {class: 'verdict'}, 'Passed: the result agrees with the float64 reference.'),
      barTable([
        error('largest error', validation.largest_error),
        error('tolerance', validation.tolerance),
        count('pixels checked', validation.pixels),
        count('white-noise pixels', validation.noise_pixels),
        count('pixels of other arrays', validation.other_pixels),
        count('bins without a phase', validation.undetermined_bins),
      ]),
      note(
          'A pixel’s error is the norm of its difference from the reference, over that of its ' +
          `whole transform. The bars are logarithmic, from ${formatNumber(floor)}.`));
}

function showChecks() {
  const number = (value) => value === null ? '' : formatNumber(value, 3);
  const line = ({name, status, value, limit}) => row([
    name, status === 'failed' ? html('strong', {}, status) : status, number(value), number(limit)
  ]);
  byId('checks').append(
      html(
          'table', {}, row(['check', 'status', 'value', 'limit'], 'th'),
          ...report.summary.checks.map(line)),
      note('Validation proves the arithmetic. These ask whether the measurement makes sense.'));
}

function showCompute() {
  const {compute, backend_description: description, backend_reason: reason} = report.summary;
  const longest = Math.max(...Object.values(compute).map(({seconds}) => seconds));
  const entry = ([backend, name]) => {
    if (!compute[backend])
      return {label: name, text: backend === 'cuda' ? 'not used' : 'not timed'};
    const {seconds, threads, scaled_from_sample: isScaled} = compute[backend];
    return {
      label: backend === 'cuda' ? name : `${name}, ${counted(threads, 'thread')}`,
      text: formatSeconds(seconds) + (isScaled ? ' (from a sample)' : ''),
      share: seconds / longest,
    };
  };
  byId('compute').append(
      barTable(Object.entries({cuda: 'GPU', cpu: 'CPU', reference: 'reference'}).map(entry)),
      note('The time to compute the whole cube, without files or transfers.'),
      note(
          `This run used ${report.summary.backend} (${description})` +
          (reason ? `, chosen by auto: ${reason}.` : '.')));
}

function showTimings() {
  const {workers} = report.summary;
  const {total, ...steps} = report.summary.timings;
  const entries = Object.entries({...steps, total}).filter(([, seconds]) => seconds > 0);
  byId('timings').append(
      barTable(entries.map(
          ([label, seconds]) => ({label, text: formatSeconds(seconds), share: seconds / total}))),
      note(`Steps that overlap are means over ${
          workers ? counted(workers, 'worker') : 'the workers'}.`));
}

function showConfig() {
  byId('config').append(
      html('pre', {tabindex: 0}, report.config),
      note(
          report.is_config_cut ? 'It is cut short here. The output file has all of it.' :
                                 'Every default and implied stage is filled in.'));
}
