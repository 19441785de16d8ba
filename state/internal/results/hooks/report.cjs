// What the JavaScript hooks share. events.go describes a report's lines.
const fs = require('fs')
const path = require('path')

const hooks = __dirname

exports.newPath = (kind) =>
  path.join(hooks, 'reports', `${process.pid}-${Math.random().toString(36).slice(2)}.${kind}`)

// open starts a report, and returns the function that adds an event to it.
exports.open = (runner) => {
  const file = fs.openSync(exports.newPath('events'), 'a')
  const { writeSync } = fs // tests may replace it
  return (event, more) => writeSync(file, JSON.stringify({ runner, event, ...more }) + '\n')
}

// only returns the files that are asked for, or undefined for all.
exports.only = () => {
  const list = path.join(hooks, 'only-files')
  return fs.existsSync(list) ? JSON.parse(fs.readFileSync(list, 'utf8')) : undefined
}

exports.markNarrowed = () => fs.writeFileSync(path.join(hooks, 'narrowed'), '')

// unhook keeps the hooks from whatever the tests start, whose results are not this run's.
exports.unhook = () => {
  const { env } = process
  // node 24 passes its options on to children as arguments too.
  env.NOTCH_UNHOOKED = hooks
  const others = (list) => list.split(path.delimiter).filter((entry) => !entry.startsWith(hooks)).join(path.delimiter)
  const options = (text) =>
    text.replace(/(--require |--junitxml=)"[^"]*"/g, (ours) => (ours.includes(hooks) ? '' : ours))
  for (const name of ['PATH', 'PYTHONPATH', 'NODE_OPTIONS', 'PYTEST_ADDOPTS', 'SPEC_OPTS']) {
    const without = name.endsWith('PATH') ? others : options
    env[name] = without(env[name] ?? '').trim()
    if (env[name] === '') delete env[name]
  }
}
