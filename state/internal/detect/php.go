package detect

import (
	"cmp"

	"github.com/notch/notch/state/internal/flow/evidence"
)

func phpProject(f folder) *project {
	settings := f.first("phpunit.xml{,.dist}", "phpunit.dist.xml")
	if settings == "" && !f.has("composer.json") {
		return nil
	}
	p := &project{kind: "PHP"}
	uses := func(text string) bool { return f.mentioning(text, "composer.json") != "" }
	why := cmp.Or(settings, "composer.json")
	switch {
	case uses(`"pestphp/pest"`):
		p.add(evidence.CheckTest, "vendor/bin/pest", "pestphp/pest in composer.json")
	case uses(`"phpunit/phpunit"`) && settings == "":
		p.add(evidence.CheckTest, "vendor/bin/phpunit tests", why)
	case uses(`"phpunit/phpunit"`) || settings != "" && uses(`"require-dev"`):
		p.add(evidence.CheckTest, "vendor/bin/phpunit", why)
	case settings != "":
		p.add(evidence.CheckTest, "phpunit", why)
	}
	if file := f.first("phpstan.{neon,neon.dist,dist.neon}"); file != "" && (uses("phpstan") || uses("larastan")) {
		p.add(Typecheck, "vendor/bin/phpstan analyse --no-progress", file)
	}
	if len(p.checks) > 0 && f.has("composer.json") {
		p.add(evidence.CheckSetup, "composer install --no-interaction", "composer.json")
	}
	if f.has("artisan") {
		p.kind = "Laravel"
		if f.has(".env.example") && p.hasTests() {
			const makeKey = "{ test -e .env || { cp .env.example .env && php artisan key:generate; }; }"
			p.add(evidence.CheckSetup, makeKey, "Laravel's tests need a key")
		}
	}
	return p
}
