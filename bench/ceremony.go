package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const ceremonyName = "Ceremony"

// ceremony is one piece of work, and the most that it may cost an agent who does as each reply says.
type ceremony struct {
	name  string
	files files
	setUp string
	// first is the command that the agent is given. With before, another agent has done that task already.
	before, first string
	// last is the task whose landing ends the work.
	last string
	// stages holds what the agent does, by stage, by step or by task.
	stages       map[string]stageWork
	mostCommands int
	mostKB       int // 0 for no limit
}

// stageWork is the files that an agent writes at a stage, and the JSON that it hands in.
type stageWork struct {
	files  files
	report string
}

// cost is what an agent has typed and read.
type cost struct{ commands, bytes int }

func (c ceremony) allows(spent cost) bool {
	return spent.commands <= c.mostCommands && (c.mostKB == 0 || spent.bytes <= c.mostKB<<10)
}

// printCeremonies does each piece of work once, since counts do not vary as times do.
func printCeremonies(out io.Writer, scratch string) error {
	if _, err := exec.LookPath("node"); err != nil {
		_, err = fmt.Fprintf(out, "\n%s: not run, for lack of node.\n", ceremonyName)
		return err
	}
	fmt.Fprintf(out, "\n| %s | Commands | Limit | KB read | Limit |\n|---|--:|--:|--:|--:|\n", ceremonyName)
	for _, c := range ceremonies() {
		spent, err := c.perform(scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		limit := "none"
		if c.mostKB > 0 {
			limit = fmt.Sprint(c.mostKB)
		}
		limit += missedIf(!c.allows(spent))
		kB := float64(spent.bytes) / 1024
		fmt.Fprintf(out, "| %s | %d | %d | %.1f | %s |\n", c.name, spent.commands, c.mostCommands, kB, limit)
	}
	return nil
}

// perform has an agent do the work in a new repository.
func (c ceremony) perform(scratch string) (cost, error) {
	dir, err := os.MkdirTemp(scratch, "ceremony-")
	if err != nil {
		return cost{}, err
	}
	// Replies name the folder without links.
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return cost{}, err
	}
	if err := c.files.writeTo(dir); err != nil {
		return cost{}, err
	}
	if _, err := shell(dir, "git init -q; git add -A; git commit -qm Start; "+c.setUp, ""); err != nil {
		return cost{}, err
	}
	if c.before != "" {
		earlier := follower{home: dir, stages: c.stages}
		if err := earlier.follow("notch start "+c.before, c.before); err != nil {
			return cost{}, err
		}
	}
	agent := follower{home: dir, stages: c.stages}
	err = agent.follow(c.first, c.last)
	return agent.spent, err
}

// follower is an agent that knows only what the text replies tell it.
type follower struct {
	home   string
	stages map[string]stageWork
	// reply is the last one, and dir the folder that a brief last named.
	reply, dir string
	spent      cost
}

var (
	nextLine     = regexp.MustCompile(`(?m)^Next: (.*)\n\z`)
	workIn       = regexp.MustCompile(`(?m)^Work in (.*?)\.( |$)`)
	stageCommand = regexp.MustCompile(`^notch \w+ (\S+) --stage (\S+)(?:.* --step (\S+))?`)
)

// follow runs the command, and then each reply's Next line until the task has landed.
func (f *follower) follow(command, task string) error {
	const mostCommands = 200
	landed := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(task) + ` .*\(done, `)
	for range mostCommands {
		if err := f.obey(command); err != nil {
			return err
		}
		if landed.MatchString(f.reply) {
			return nil
		}
		next := nextLine.FindStringSubmatch(f.reply)
		if next == nil {
			return fmt.Errorf("%s: the reply does not end with a Next line: %s", command, f.reply)
		}
		command = next[1]
	}
	return fmt.Errorf("task %s has not landed after %d commands", task, mostCommands)
}

// obey runs one command, after the work of the stage that it ends.
func (f *follower) obey(command string) error {
	var work stageWork
	if parts := stageCommand.FindStringSubmatch(command); parts != nil {
		task, stage, step := parts[1], parts[2], parts[3]
		if !strings.Contains(f.reply, fmt.Sprintf(": stage %s of task %s", stage, task)) {
			return fmt.Errorf("%s: no brief came before it, but this: %s", command, f.reply)
		}
		work = f.workAt(task, stage, step)
		if strings.Contains(f.reply, "`--summary") {
			command += " --summary 'Added the function and its test'"
		}
	}
	if err := work.files.writeTo(f.dir); err != nil {
		return err
	}
	reply, err := shell(f.home, command, work.report)
	if err != nil {
		return err
	}
	f.reply = reply
	if folder := workIn.FindStringSubmatch(reply); folder != nil {
		f.dir = folder[1]
	}
	if !strings.HasPrefix(command, "notch approve") { // a person runs that, so it costs the agent nothing
		f.spent.commands++
		f.spent.bytes += len(strings.ReplaceAll(reply, f.home, "/repo"))
	}
	return nil
}

func (f *follower) workAt(task, stage, step string) stageWork {
	work := f.stages[stage]
	if step != "" {
		return f.stages[stage+" "+step]
	}
	if own, has := f.stages[task]; has {
		work.files = own.files
	}
	work.report = strings.ReplaceAll(work.report, "{task}", task)
	return work
}

// shell runs a line of shell, and returns all that it printed.
func shell(dir, line, input string) (string, error) {
	process := exec.Command("sh", "-ec", line)
	process.Dir, process.Stdin = dir, strings.NewReader(input)
	output, err := process.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", line, err, output)
	}
	return string(output), nil
}
