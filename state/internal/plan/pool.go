package plan

// slicePool hands out short slices from long ones, since an allocation for each task costs more than reading it.
type slicePool[T any] []T

// take returns an empty slice with room for n. Appending more moves it elsewhere, as usual.
func (s *slicePool[T]) take(n int) []T {
	const chunk = 256
	if len(*s) < n {
		*s = make([]T, max(n, chunk))
	}
	taken := (*s)[:0:n]
	*s = (*s)[n:]
	return taken
}
