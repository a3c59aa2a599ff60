// The server shows times in the zone that this cookie names.
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
document.cookie = `time_zone=${timeZone}; path=/; max-age=31536000; samesite=lax`;
