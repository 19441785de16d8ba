const test = require('node:test')
const assert = require('node:assert')
const words = require('./words')

test('has one', () => assert.ok(words.includes('one')))
test('has ten', () => assert.ok(words.includes('ten')))
