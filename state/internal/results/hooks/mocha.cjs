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
    emit('begin')
  },
  afterAll() {
    walk(root)
    emit('end')
  },
}
