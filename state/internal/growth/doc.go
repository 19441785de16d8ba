// Package growth holds only tests: that the cost of each parser grows in step with its input,
// whatever the input's shape.
package growth
