// Command usage writes the reference of a program's commands and flags, from its own --help.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	for _, program := range os.Args[1:] {
		name := filepath.Base(program)
		var page strings.Builder
		fmt.Fprintf(&page, "# Commands and flags of `%s`\n\n`make generate` writes this page from the program's help.\n", name)
		if err := describe(&page, program); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join("docs", "reference", name+".md"), []byte(page.String()), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// describe writes the help of a command, and then the help of its subcommands.
func describe(page *strings.Builder, program string, command ...string) error {
	title := strings.Join(slices.Concat([]string{filepath.Base(program)}, command), " ")
	output, err := exec.Command(program, append(command, "--help")...).Output()
	if err != nil {
		return fmt.Errorf("%s --help: %w", title, err)
	}
	help := string(output)
	if !strings.Contains(help, "\nExamples:\n") {
		return fmt.Errorf("%s --help has no example: give the command one", title)
	}
	fmt.Fprintf(page, "\n## %s\n\n```text\n%s```\n", title, help)

	_, listing, _ := strings.Cut(help, "\nAvailable Commands:\n")
	listing, _, _ = strings.Cut(listing, "\n\n")
	for line := range strings.Lines(listing) {
		// These two are Cobra's own.
		if name := strings.Fields(line)[0]; name != "help" && name != "completion" {
			if err := describe(page, program, append(slices.Clone(command), name)...); err != nil {
				return err
			}
		}
	}
	return nil
}
