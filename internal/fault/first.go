package fault

// First returns the first error among the results of work that has already run, or nil.
func First(results []error) error {
	for _, err := range results {
		if err != nil {
			return err
		}
	}
	return nil
}
