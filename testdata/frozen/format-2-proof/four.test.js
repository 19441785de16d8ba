const test = require('node:test')
const assert = require('node:assert')
const words = require('./words')

test('has four', () => assert.ok(words.includes('four')))
