const IN_ADDRESS = /(?<=postgres(?:ql)?:\/\/[^:/\s']*:)(?:[^'\\\r\n]|\\.)*(?=@)/gi;
const AS_SETTING = /(?<=(?:postgres(?:ql)?:|host=|dbname=|user=)[^\r\n]*[?& ]password=)(?:[^&\s'\\]|\\.)+/gi;

/** Stars out the passwords of database addresses. The text keeps its length, so places in it stay right. */
export function withoutPasswords(text: string): string {
  if (!/postgres|password=/i.test(text)) return text;
  const stars = ({ length }: string): string => '*'.repeat(length);
  return text.replace(IN_ADDRESS, stars).replace(AS_SETTING, stars);
}

/** It errs on the side of yes, and takes in the addresses of other services too. */
export function mayHoldPassword(text: string): boolean {
  return /:\/\/[^/\s']*:[^@\s]*@|password\s*=/i.test(text) || withoutPasswords(text) !== text;
}
