// Package grading owns what reviews and reports hold, and how a rubric derives a verdict from findings and scores.
package grading
