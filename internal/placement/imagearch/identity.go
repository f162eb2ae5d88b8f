package imagearch

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// A Login returns Usher's own user name and password for one registry. It is called for every lookup. If the registry refuses the
// password, it is called again with that password, and may return the same one.
type Login func(ctx context.Context, refused string) (username, password string, err error)

func (l Login) use(ctx context.Context, _ name.Repository, ask func(authn.Authenticator) error) (err error) {
	var refused string
	for range 2 {
		username, password, loginErr := l(ctx, refused)
		if loginErr != nil {
			return fmt.Errorf("%w: %w", LoginFailed, loginErr)
		}
		if err != nil && password == refused {
			break
		}
		if err = ask(&authn.Basic{Username: username, Password: password}); classify(err) != Unauthorized {
			break
		}
		refused = password
	}
	return err
}
