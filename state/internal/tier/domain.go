package tier

import (
	"path"
	"slices"
	"strings"
)

// Domain is the kind of work that a file stands for.
type Domain string

// The domains. A file is in the first that fits it.
const (
	DevOps   Domain = "devops"
	Backend  Domain = "backend"
	Frontend Domain = "frontend"
	General  Domain = "general"
)

// domainOf returns the domain of a slash path, in any letter case.
func domainOf(file string) Domain {
	file = "/" + strings.ToLower(file)
	if isDevOps(file) {
		return DevOps
	}
	switch path.Ext(file) {
	case ".py", ".go", ".java", ".rb", ".php", ".rs", ".c", ".cpp", ".cs":
		return Backend
	case ".tsx", ".ts", ".jsx", ".js", ".css", ".scss", ".less", ".vue", ".html", ".svelte":
		return Frontend
	default:
		return General
	}
}

func isDevOps(file string) bool {
	dir, name := path.Split(file)
	in := func(folder string) bool { return strings.Contains(dir, folder) }
	if slices.ContainsFunc([]string{"/.github/workflows/", "/k8s/", "/helm/", "/ansible/"}, in) {
		return true
	}
	stem, _, _ := strings.Cut(name, ".")
	switch path.Ext(name) {
	case ".tf", ".hcl", ".dockerfile":
		return true
	case ".yml", ".yaml":
		return stem == "compose" || strings.HasPrefix(stem, "docker-compose")
	case ".go", ".py", ".rs", ".ts", ".js", ".md": // dockerfile.go is code about one
		return false
	default:
		return stem == "dockerfile" || stem == "makefile"
	}
}

// domainsOf returns the domains of the files, and the one with the most files. Of equals the
// earlier wins, and General only when it is alone: documents do not decide who writes the code.
func domainsOf(files []string) (main Domain, all []Domain) {
	counts := map[Domain]int{}
	for _, file := range files {
		counts[domainOf(file)]++
	}
	main = General
	most := 0
	for _, domain := range [...]Domain{DevOps, Backend, Frontend, General} {
		n := counts[domain]
		if n > 0 {
			all = append(all, domain)
		}
		if n > most && domain != General {
			main = domain
			most = n
		}
	}
	return main, all
}
