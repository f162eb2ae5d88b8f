package imagearch

import (
	"bytes"
	"crypto/x509"
	"os"
	"path/filepath"
)

// readCADirs returns the text of every file in the directories. It skips what it cannot read, because a ConfigMap volume also has
// subdirectories.
func readCADirs(dirs []string) []byte {
	var texts [][]byte
	for _, dir := range dirs {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			text, _ := os.ReadFile(filepath.Join(dir, file.Name()))
			texts = append(texts, text)
		}
	}
	return bytes.Join(texts, []byte("\n"))
}

// rootsWith returns the system's roots and the certificates in the texts. Nil means only the system's roots.
func rootsWith(texts ...[]byte) *x509.CertPool {
	all := bytes.Join(texts, []byte("\n"))
	if len(bytes.TrimSpace(all)) == 0 {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(all)
	return roots
}
