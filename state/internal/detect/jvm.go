package detect

import (
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// jvmProject prefers the build tool that has a wrapper, and then Maven.
func jvmProject(f folder) *project {
	gradle := f.first("settings.gradle{,.kts}", "build.gradle{,.kts}")
	switch {
	case f.has("pom.xml") && (gradle == "" || f.has("mvnw") || !f.has("gradlew")):
		p := &project{kind: "Maven", report: "**/target/surefire-reports/TEST-*.xml"}
		pom := f.read("pom.xml")
		p.builds = func(dir string) bool {
			top, _, _ := strings.Cut(dir, "/")
			return strings.Contains(pom, top+"</module>") || strings.Contains(pom, dir+"</module>")
		}
		p.add(evidence.CheckTest, f.wrapper("mvnw", ".mvn/wrapper/maven-wrapper.properties", "mvn")+" -B test",
			"pom.xml")
		return p
	case gradle != "":
		p := &project{kind: "Gradle", report: "**/build/test-results/*/TEST-*.xml", builds: always}
		// A daemon would outlive the check. Without --continue, one module's failure hides the tests of the next.
		tool := f.wrapper("gradlew", "gradle/wrapper/gradle-wrapper.jar", "gradle")
		p.add(evidence.CheckTest, tool+" test --continue --no-daemon", gradle)
		return p
	}
	return nil
}

// wrapper returns the project's own script for a build tool if that can work, and else the tool.
func (f folder) wrapper(script, needs, tool string) string {
	switch {
	case !f.has(script) || !f.has(needs):
		return tool
	case !f.isExecutable(script): // as after a commit from Windows
		return "sh " + script
	}
	return "./" + script
}
