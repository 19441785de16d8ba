package detect

import (
	"cmp"

	"github.com/notch/notch/state/internal/flow/evidence"
)

func rubyProject(f folder) *project {
	specs := f.first(".rspec", "spec/**/*_spec.rb")
	if specs == "" && !f.has("Gemfile") {
		return nil
	}
	p := &project{kind: "Ruby", guessed: !f.has("Gemfile")}
	exec := ""
	if f.has("Gemfile") {
		exec = "bundle exec "
		p.add(evidence.CheckSetup, "bundle install", "Gemfile")
	}
	uses := func(gem string) string { return f.mentioning(gem, "Gemfile", "*.gemspec") }
	switch tests := f.first("test/**/{*_test,test_*}.rb"); {
	case specs != "" || tests == "" && uses("rspec") != "":
		p.add(evidence.CheckTest, exec+"rspec", cmp.Or(specs, uses("rspec")))
	case tests != "" && f.has("bin/rails"):
		p.add(evidence.CheckTest, exec+"rails test", tests)
	case tests != "" && f.has("Rakefile"):
		p.add(evidence.CheckTest, exec+"rake test", tests)
	default:
		p.checks = nil // a Gemfile that is there for a tool is not worth an install
	}
	if p.hasTests() && f.has(".rubocop.yml") && uses("rubocop") != "" {
		p.add(evidence.CheckLint, exec+"rubocop", ".rubocop.yml")
	}
	return p
}
