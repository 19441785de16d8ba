// A reporter for `node --test`, which runs beside the one that prints.
const path = require('path')
const report = require('./report.cjs')

function outcomeOf(passed, { skip, todo, expectFailure }) {
  if (skip !== undefined && skip !== false) return 'skipped'
  if (todo !== undefined && todo !== false) return passed ? 'skipped' : 'expected_failure'
  if (!passed) return 'failed'
  return expectFailure ? 'expected_failure' : 'passed'
}

module.exports = async function* (events) {
  const emit = report.open('node:test')
  const only = report.only()
  const names = []
  emit('begin')
  for await (const { type, data } of events) {
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name)
    if (type !== 'test:pass' && type !== 'test:fail') continue
    const file = data.file?.startsWith('file:') ? require('url').fileURLToPath(data.file) : data.file
    const outcome = outcomeOf(type === 'test:pass', data)
    const name = [...names.slice(0, data.nesting), data.name].join(' > ')
    const error = data.details?.error
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      if (only && !only.includes(file)) continue
      emit(error?.signal ? 'unfinished' : 'file', { file, outcome })
    } else if (data.details?.type !== 'suite') {
      emit('test', { file, name, outcome })
    } else if (outcome === 'failed' && error?.failureType !== 'subtestsFailed') {
      emit('broken', { file })
    } else if (data.skip) {
      emit('test', { file, name, outcome })
    }
  }
  emit('end')
}
