const test = require('node:test')
const assert = require('node:assert')
const words = require('./words')

test('has three', () => assert.ok(words.includes('three')))
