// Package artifact owns the artifacts of an implementation log: what a task
// built that later tasks can reuse. It reads them from JSON and writes them as Markdown.
package artifact

// Example shows every kind and field, with one line for each kind.
const Example = `{"apiEndpoints":[{"method":"GET","path":"/users","purpose":"…","location":"api/users.go:12",` +
	`"requestFormat":"…","responseFormat":"…"}],
 "components":[{"name":"UserList","type":"React","purpose":"…","location":"…","props":"…","exports":["UserList"]}],
 "functions":[{"name":"FindUser","purpose":"…","location":"…","signature":"…","isExported":true}],
 "classes":[{"name":"UserStore","purpose":"…","location":"…","methods":["Get"],"isExported":true}],
 "integrations":[{"description":"…","frontendComponent":"…","backendEndpoint":"…","dataFlow":"…"}],
 "dbMigrations":[{"name":"001_users","tables":["users"]}],
 "models":[{"name":"User","location":"…"}]}`

// Set is the artifacts of one task. Its JSON form is stored in journals.
type Set struct {
	APIEndpoints []Endpoint    `json:"apiEndpoints,omitempty"`
	Components   []Component   `json:"components,omitempty"`
	Functions    []Function    `json:"functions,omitempty"`
	Classes      []Class       `json:"classes,omitempty"`
	Integrations []Integration `json:"integrations,omitempty"`
	DBMigrations []Migration   `json:"dbMigrations,omitempty"`
	Models       []Model       `json:"models,omitempty"`
}

// Endpoint is a route of an API.
type Endpoint struct {
	Method         string `json:"method,omitempty"`
	Path           string `json:"path,omitempty"`
	Purpose        string `json:"purpose,omitempty"`
	Location       string `json:"location,omitempty"`
	RequestFormat  string `json:"requestFormat,omitempty"`
	ResponseFormat string `json:"responseFormat,omitempty"`
}

// Component is a part of a user interface.
type Component struct {
	Name     string   `json:"name,omitempty"`
	Type     string   `json:"type,omitempty"`
	Purpose  string   `json:"purpose,omitempty"`
	Location string   `json:"location,omitempty"`
	Props    string   `json:"props,omitempty"`
	Exports  []string `json:"exports,omitempty"`
}

// Function is a function. IsExported is nil when nobody said.
type Function struct {
	Name       string `json:"name,omitempty"`
	Purpose    string `json:"purpose,omitempty"`
	Location   string `json:"location,omitempty"`
	Signature  string `json:"signature,omitempty"`
	IsExported *bool  `json:"isExported,omitempty"`
}

// Class is a type with methods. IsExported is nil when nobody said.
type Class struct {
	Name       string   `json:"name,omitempty"`
	Purpose    string   `json:"purpose,omitempty"`
	Location   string   `json:"location,omitempty"`
	Methods    []string `json:"methods,omitempty"`
	IsExported *bool    `json:"isExported,omitempty"`
}

// Integration is a connection between two parts of a system, or to another system.
type Integration struct {
	Description       string `json:"description,omitempty"`
	FrontendComponent string `json:"frontendComponent,omitempty"`
	BackendEndpoint   string `json:"backendEndpoint,omitempty"`
	DataFlow          string `json:"dataFlow,omitempty"`
}

// Migration is a change to a database's schema.
type Migration struct {
	Name   string   `json:"name,omitempty"`
	Tables []string `json:"tables,omitempty"`
}

// Model is a data type.
type Model struct {
	Name     string `json:"name,omitempty"`
	Location string `json:"location,omitempty"`
}

// Empty reports whether s is nil or has no item.
func (s *Set) Empty() bool {
	if s == nil {
		return true
	}
	for _, k := range s.kinds() {
		if len(k.items) > 0 {
			return false
		}
	}
	return true
}
