// NODE_OPTIONS loads this into every node process of a check. It acts only in those that are a test runner.
const fs = require('fs')
const path = require('path')
const report = require('./report.cjs')

const args = process.argv.slice(2)
const has = (pattern) => args.some((arg) => pattern.test(arg))

function realScript() {
  try {
    return fs.realpathSync(process.argv[1])
  } catch {
    return ''
  }
}

// selection returns the files to name to a runner. Beside a filter of the user's they would widen the run.
function selection() {
  const isValue = (i) => /^(-c|--config|--maxWorkers|--project)$/.test(args[i - 1])
  const filters = args.some((arg, i) => !arg.startsWith('-') && !isValue(i) && !(i === 0 && arg === 'run'))
  const files = report.only()
  if (!files || filters || has(/^(--$|-o$|--(testPathPattern|shard|changed|onlyChanged))/)) return []
  report.markNarrowed()
  return files
}

function jest() {
  if (has(/^--(json|outputFile|listTests|showConfig|clearCache|init)/)) return
  const output = report.newPath('jest')
  fs.writeFileSync(output, '')
  const patterns = selection().map((file) => file.replace(/[^\w/]/g, '\\$&') + '$')
  if (patterns.length > 0 && !has(/^--passWithNoTests/)) patterns.push('--passWithNoTests')
  process.argv.splice(2, 0, ...patterns, '--json', `--outputFile=${output}`)
}

function vitest() {
  if (/^(bench|list|init)$/.test(args[0])) return
  const added = [...selection()]
  if (added.length > 0 && !has(/^--passWithNoTests/)) added.push('--passWithNoTests')
  if (!has(/^--reporter/)) added.push('--reporter=default')
  added.push(`--reporter=${path.join(__dirname, 'vitest.mjs')}`)
  const at = args.includes('--') ? args.indexOf('--') : args.length
  process.argv.splice(2 + at, 0, ...added)
}

function mocha() {
  process.argv.splice(2, 0, `--require=${path.join(__dirname, 'mocha.cjs')}`)
}

// watchExit reports a file of node's own tests that ends the process, which node takes for a pass.
function watchExit(file) {
  let endsByItself = /--test-force-exit/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)
  process.on('beforeExit', () => (endsByItself = true))
  process.on('uncaughtExceptionMonitor', () => (endsByItself = true))
  process.on('exit', () => {
    if (endsByItself || !process.moduleLoadList.includes('NativeModule test')) return
    report.open('node:test')('unfinished', { file })
  })
}

function testFile(file) {
  const files = report.only()
  if (files && !files.includes(file)) {
    report.markNarrowed()
    process.exit(0)
  }
  report.unhook()
  watchExit(file)
}

const runners = [
  [/\/(jest|jest-cli)\/bin\/jest(\.js)?$|\/react-scripts\/scripts\/test\.js$/, jest],
  [/\/vitest\/vitest\.mjs$/, vitest],
  [/\/mocha\/bin\/_?mocha(\.c?js)?$/, mocha],
]

if (require('worker_threads').isMainThread && process.env.NOTCH_UNHOOKED !== __dirname) {
  const script = realScript()
  const runner = runners.find(([pattern]) => pattern.test(script))
  if (process.env.NODE_TEST_CONTEXT && script) {
    testFile(script)
  } else if (runner) {
    report.unhook()
    if (!has(/^(--version|--help|-h)$/)) runner[1]()
  }
}
