package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
)

const dotnet = ".NET"

func dotnetProject(f folder) *project {
	const projectFiles = "*.{csproj,fsproj,vbproj}"
	entries := f.glob("*.{sln,slnx}", projectFiles)
	if len(entries) == 0 {
		return nil
	}
	p := &project{kind: dotnet}
	members := f.glob(projectFiles)
	if strings.HasPrefix(path.Ext(entries[0]), ".sln") {
		p.builds = always
		members = f.glob(projectFiles, "*/"+projectFiles, "*/*/"+projectFiles, "*/*/*/"+projectFiles)
	}
	tests := slices.DeleteFunc(members, func(name string) bool { return !isTestProject(name, f.read(name)) })
	if len(tests) == 0 {
		if p.builds != nil {
			p.add(evidence.CheckBuild, "dotnet build "+shell.Operand(entries[0]), entries[0])
		}
		return p
	}
	command := "dotnet test"
	if len(entries) > 1 { // dotnet will not choose
		command += " " + shell.Operand(entries[0])
	}
	if strings.Contains(strings.ToLower(f.read(tests[0])), "junitxml.testlogger") {
		command += " --logger junit"
		p.report = "**/TestResults/TestResults.xml"
	}
	p.add(evidence.CheckTest, command, tests[0])
	return p
}

func isTestProject(name, text string) bool {
	text = strings.ToLower(text)
	uses := func(sign string) bool { return strings.Contains(text, sign) }
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.HasSuffix(stem, "Tests") || strings.HasSuffix(stem, ".Test") ||
		slices.ContainsFunc([]string{"microsoft.net.test.sdk", `"xunit`, `"nunit`, `"mstest`, `"tunit`}, uses)
}
