const tables = require('tables');
const { fail } = require('./errors');
const { zoneOf } = require('./zones');

const after = (day) => new Date(Date.parse(day) + 86400000).toISOString().slice(0, 10);
const weekday = (day) => new Date(day).getUTCDay();
const isHoliday = (day, zone) => tables.holidays.some((r) => r.date === day && r.zone === zone);

function deliveryDate({ to, service, date, time }) {
  const { zone, remote } = zoneOf(to);
  const [, hour] = /^([01]?\d|2[0-3]):[0-5]\d$/.exec(time) ?? fail('BAD_TIME', time);
  const route = tables.transit.find((row) => row.service === service && row.zone === zone);
  if (!route) fail('NO_SERVICE', service);
  const weekend = RULES.expressSaturdays && service === 'express' ? [0] : [0, 6];
  const works = (day) => !weekend.includes(weekday(day)) && !isHoliday(day, '');
  const next = (day) => (works(after(day)) ? after(day) : next(after(day)));
  const hasRound = (day) => !(remote && RULES.remoteRounds) || [2, 5].includes(weekday(day));

  const cutoff = RULES.cutoff - (RULES.earlyEves && isHoliday(after(date), '') ? 2 : 0);
  let day = works(date) && Number(hour) < cutoff ? date : next(date);
  const days = route.days + (remote && !RULES.remoteRounds ? 2 : 0);
  for (let count = 0; count < days; count += 1) day = next(day);
  while (!hasRound(day) || isHoliday(day, zone)) day = next(day);
  return day;
}

module.exports = { deliveryDate };
