package dashboard

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/cli/leaderboard"
)

//go:embed saved.html
var savedSource string

var (
	savedTemplate = template.Must(template.New("saved").Parse(savedSource))
	localImport   = regexp.MustCompile(`from "\./([\w.]+)"`)
)

// WriteSaved writes an experiment as one file that loads nothing. It holds the dashboard's own scripts and styles.
func WriteSaved(w io.Writer, board *leaderboard.Board) error {
	modules := map[string]string{}
	if err := addModule(modules, "saved.js"); err != nil {
		return err
	}
	style, err := web.ReadFile("web/style.css")
	if err != nil {
		return err
	}
	snapshot := board.Sheet()
	for i, trial := range snapshot.Trials {
		// Its duration would go on growing with the file's age.
		if !trial.Ended {
			snapshot.Trials[i].End = new(metav1.Now())
		}
	}
	sheet, err := json.Marshal(snapshot)
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := board.WriteTable(&text); err != nil {
		return err
	}
	importMap, _ := json.Marshal(map[string]map[string]string{"imports": modules}) //nolint:errchkjson // It holds only strings.
	return savedTemplate.Execute(w, struct {
		Name, Status, Table, Nonce string
		Style                      template.CSS
		ImportMap                  template.HTML
		Sheet                      template.JS
	}{
		board.Experiment, board.Status(), text.String(),
		// No text in the sheet can hold the sheet's own hash, and the same board gives the same file.
		fmt.Sprintf("%x", sha256.Sum256(sheet)),
		template.CSS(style), template.HTML(importMap), template.JS(sheet),
	})
}

// addModule adds a script and all that it imports as data: URLs. Those have no folder, so the imports get names in place of paths.
func addModule(modules map[string]string, name string) error {
	source, err := web.ReadFile("web/" + name)
	if err != nil || modules["usher/"+name] != "" {
		return err
	}
	modules["usher/"+name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString(localImport.ReplaceAll(source, []byte(`from "usher/$1"`)))
	for _, imported := range localImport.FindAllSubmatch(source, -1) {
		if err := addModule(modules, string(imported[1])); err != nil {
			return err
		}
	}
	return nil
}
