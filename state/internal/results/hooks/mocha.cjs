// A root hook plugin for mocha, which leaves the choice of reporter to the project.
const report = require('./report.cjs')

const emit = report.open('mocha')
let root

function walk(suite) {
  for (const test of suite.tests) {
    const outcome = test.isPending() ? 'skipped' : test.state
    if (outcome) emit('test', { file: test.file, name: test.titlePath().join(' > '), outcome })
    else emit('unfinished', { file: test.file })
  }
  suite.suites.forEach(walk)
}

const holds = (suite, isWanted) => suite.tests.some(isWanted) || suite.suites.some((inner) => holds(inner, isWanted))

function keepOnly(suite, isWanted) {
  suite.tests = suite.tests.filter(isWanted)
  suite.suites.forEach((inner) => keepOnly(inner, isWanted))
}

// narrow comes after every file has loaded, since one may define a hook for all.
function narrow() {
  const files = report.only()
  const isWanted = (test) => files.includes(test.file)
  if (!files || !holds(root, isWanted)) return
  keepOnly(root, isWanted)
  report.markNarrowed()
}

// No hook runs when there is no test, or when a file does not load. In parallel mode the workers run the hooks.
process.on('exit', (status) => {
  const isParallel = Object.keys(require.cache).some((file) => file.includes('/workerpool/'))
  if (root || isParallel) return
  emit('begin')
  if (status !== 0) emit('broken')
  emit('end')
})

exports.mochaHooks = {
  beforeAll() {
    root = this.test.parent
    narrow()
    emit('begin')
  },
  afterAll() {
    walk(root)
    emit('end')
  },
}
