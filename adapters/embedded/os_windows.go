package embedded

import "golang.org/x/sys/windows"

// checkWritable asks for the right to add a file to the folder, and does not use it.
func checkWritable(dir string) error {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	folder, err := windows.CreateFile(path, windows.FILE_WRITE_DATA, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	return windows.CloseHandle(folder)
}

var errNoSpace error = windows.ERROR_DISK_FULL
