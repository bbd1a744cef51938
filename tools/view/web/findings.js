// The validation, the checks and their warnings.

/** The maps in which an output's failed checks show. */
const mapsOfChecks = {
  centre_burst: 'no_burst',
  imaginary_part: 'not_real',
  slips: 'not_real',
  missing_samples: 'not_finite',
  any_value: 'undefined',
};

/** An output has its records in place of a run's findings. */
function findingsOfRecords(records, flagNames) {
  const checks = parseRecord(records.checks);
  const warnings =
      (checks ?? [])
          .filter(({status}) => status === 'failed')
          .map((check) => ({
                 text: describeFailure(check),
                 flags: flagNames.find(({name}) => name === mapsOfChecks[check.name])?.bit ?? 0,
                 showsZpds: check.name === 'zpd_spread',
                 pixels: [],
                 isRecord: true,
               }));
  return {checks, validation: parseRecord(records.validation), warnings};
}

/** `onLead` takes a warning whose pixels are to be shown. */
function showFindings({checks, validation, warnings}, onLead) {
  const count = (wanted) => checks.filter(({status}) => status === wanted).length;
  const verdicts = checks ? [`${count('passed')} passed`] : ['none recorded'];
  if (checks && count('failed') > 0) verdicts.unshift(`${count('failed')} failed`);
  if (validation?.result === 'passed') verdicts.push('validated');
  byId('verdict').textContent = verdicts.join(', ');
  byId('verdict').title = (checks ?? []).map(({name, status}) => `${name}: ${status}`).join('\n');
  byId('warnings').replaceChildren(...warnings.map((warning, number) => {
    const hasPixels =
        warning.flags || warning.usual_zpds || warning.showsZpds || warning.pixels.length > 0;
    const lead = hasPixels ?
        button('Show the pixels', () => onLead(warning), {id: `warning-${number}`}) :
        note(warning.isRecord ? '' : 'This concerns all pixels alike.');
    return html('li', {}, warning.text, lead);
  }));
}

function showFailure(verdict, message) {
  byId('verdict').textContent = verdict;
  byId('warnings').replaceChildren(html('li', {class: 'failure', role: 'alert'}, message));
}
