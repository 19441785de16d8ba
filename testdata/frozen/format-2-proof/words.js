module.exports = ["one", "three"]
