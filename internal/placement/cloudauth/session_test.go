package cloudauth

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// A cloud gives numbered logins of an hour, unless it is down. These tests run on synctest's clock.
type cloud struct {
	session
	t     *testing.T
	calls int
	down  bool
}

func withCloud(t *testing.T, test func(*cloud)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cloud{t: t}
		c.provider = func(context.Context, string) (login, error) {
			if c.calls++; c.down {
				return login{}, errors.New("down")
			}
			return login{"user", fmt.Sprint("token", c.calls), time.Hour}, nil
		}
		test(c)
	})
}

// expect lets time pass, logs in, and compares the password or the error, and the calls so far.
func (c *cloud) expect(after time.Duration, refused, want string, calls int) {
	c.t.Helper()
	<-time.After(after)
	_, got, err := c.login(c.t.Context(), refused)
	if err != nil {
		got = err.Error()
	}
	if synctest.Wait(); got != want || c.calls != calls {
		c.t.Errorf("got %q after %d calls, want %q after %d", got, c.calls, want, calls)
	}
}

func TestLoginOutlastsAnOutageUntilItExpires(t *testing.T) {
	withCloud(t, func(c *cloud) {
		c.expect(0, "", "token1", 1)
		c.down = true
		c.expect(30*time.Minute, "", "token1", 2)
		c.expect(time.Second, "", "token1", 2)
		c.expect(renewalPause, "", "token1", 3)
		c.expect(30*time.Minute, "", "down", 4)
		c.down = false
		c.expect(0, "", "token5", 5)
	})
}

func TestLoginIsRenewedInTheBackgroundAtHalfOfItsLife(t *testing.T) {
	withCloud(t, func(c *cloud) {
		c.expect(0, "", "token1", 1)
		c.expect(29*time.Minute, "", "token1", 1)
		<-time.After(time.Minute)
		if waitFor := c.renewIfDue(c.t.Context(), ""); waitFor != nil {
			c.t.Error("a caller with a valid login has to wait")
		}
		synctest.Wait()
		c.expect(0, "", "token2", 2)
	})
}

func TestRefusalsRenewALoginButNotOften(t *testing.T) {
	withCloud(t, func(c *cloud) {
		c.expect(0, "", "token1", 1)
		c.expect(renewalPause, "token1", "token2", 2)
		c.expect(0, "token2", "token2", 2)
		c.expect(renewalPause, "token1", "token2", 2)
	})
}

func TestPanicOfAProviderIsAnError(t *testing.T) {
	withCloud(t, func(c *cloud) {
		c.provider = func(context.Context, string) (login, error) { panic("broken") }
		c.expect(0, "", "panic: broken", 0)
	})
}
