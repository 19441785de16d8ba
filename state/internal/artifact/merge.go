package artifact

import "encoding/json"

// Add appends the other set's items that s lacks, and reports whether there were any.
func (s *Set) Add(other *Set) bool {
	added := addNew(&s.APIEndpoints, other.APIEndpoints) + addNew(&s.Components, other.Components) +
		addNew(&s.Functions, other.Functions) + addNew(&s.Classes, other.Classes) +
		addNew(&s.Integrations, other.Integrations) + addNew(&s.DBMigrations, other.DBMigrations) +
		addNew(&s.Models, other.Models)
	return added > 0
}

func addNew[T any](list *[]T, more []T) (added int) {
	key := func(item T) string {
		data, _ := json.Marshal(item) // an item holds only text and flags
		return string(data)
	}
	known := map[string]bool{}
	for _, item := range *list {
		known[key(item)] = true
	}
	for _, item := range more {
		if !known[key(item)] {
			*list = append(*list, item)
			added++
		}
	}
	return added
}
