"""Under `user`, each child runs as an account of its own, which is never added to the machine."""

import ctypes
import os
import pwd
import socket

ACCOUNTS = range(61184, 65520)  # by systemd's convention, for accounts that last for one process
PR_SET_DUMPABLE = 4  # from Linux's headers


def _belongs_to_someone(account: int) -> bool:
    try:
        pwd.getpwuid(account)
    except KeyError:
        return False
    return True


def claim() -> int:
    """A number that is nobody's. A socket's name reserves it until this process ends."""
    reservation = socket.socket(socket.AF_UNIX)
    start = os.getpid() % len(ACCOUNTS)
    for account in (*ACCOUNTS[start:], *ACCOUNTS[:start]):
        if _belongs_to_someone(account):
            continue
        try:
            reservation.bind(f"\0losslab-account-{account}")
        except OSError:  # another child has it
            continue
        reservation.detach()
        return account
    raise OSError("no account is free")


def become(account: int) -> None:
    """Give up root's rights, for good."""
    try:
        os.setgroups([])
        os.setresgid(account, account, account)
        os.setresuid(account, account, account)
    except OSError as error:
        raise OSError(f"root cannot change to another account here ({error.strerror})") from None
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)  # so that its writing can be counted
