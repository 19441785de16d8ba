// A reporter for vitest, which runs beside those that print.
import { createRequire } from 'node:module'

const report = createRequire(import.meta.url)('./report.cjs')

function outcomeOf(test) {
  const state = test.result?.state ?? test.mode
  if (state === 'pass') return test.fails ? 'expected_failure' : 'passed'
  return { fail: 'failed', skip: 'skipped', todo: 'skipped' }[state]
}

export default class {
  onInit() {
    this.emit = report.open('vitest')
    this.emit('begin')
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors)
  }

  // vitest calls this before version 4, and version 3 calls both.
  onFinished(files = [], errors = []) {
    if (this.ended) return
    this.ended = true
    for (const file of files) this.suite(file, file, [])
    if (errors.length > 0) this.emit('broken')
    this.emit('end')
  }

  suite(suite, root, names) {
    const place = { file: root.filepath, package: root.projectName || undefined }
    if (suite.result?.errors?.length > 0) this.emit('broken', place)
    else if (suite === root && !outcomeOf(root)) this.emit('unfinished', place)
    for (const task of suite.tasks) {
      const path = [...names, task.name]
      if (task.type === 'suite') this.suite(task, root, path)
      else if (outcomeOf(task)) this.emit('test', { ...place, name: path.join(' > '), outcome: outcomeOf(task) })
      else this.emit('unfinished', place)
    }
  }
}
