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
