// Package audit owns `notch audit`: judging the commits of a range, summing up the ticks at its tip, and running the
// tip's checks again.
package audit
